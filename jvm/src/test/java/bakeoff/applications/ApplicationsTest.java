package bakeoff.applications;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import bakeoff.data.Lines;
import bakeoff.jobs.Jobs;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Job;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Each application's whole output, on input that is small enough to work out by hand. */
public class ApplicationsTest {
  @Rule public final TemporaryFolder folder = new TemporaryFolder();

  /** Each text is one file; those of documents are called 0, 1 and so on. */
  private String output(String application, String... texts) throws Exception {
    File input = folder.newFolder();
    for (int number = 0; number < texts.length; number++) {
      Files.writeString(new File(input, "part-" + number).toPath(), texts[number]);
    }
    File output = new File(folder.newFolder(), "output");
    Configuration request = new Configuration();
    request.set("bakeoff.job", application);
    request.set("hadoop.tmp.dir", folder.newFolder().getPath());
    request.set("mapreduce.jobtracker.staging.root.dir", folder.newFolder().getPath());
    request.set("mapreduce.input.fileinputformat.inputdir", input.getPath());
    request.set("mapreduce.output.fileoutputformat.outputdir", output.getPath());
    request.setInt("mapreduce.client.completion.pollinterval", 20);
    request.setInt("mapreduce.task.io.sort.mb", 1);
    Job job = Jobs.create(request);
    assertTrue(job.waitForCompletion(false));
    return Files.readString(new File(output, "part-r-00000").toPath(), StandardCharsets.UTF_8);
  }

  @Test
  public void sort() throws Exception {
    String[] records = {"a".repeat(100), "b".repeat(100), "c".repeat(100)};
    assertEquals(String.join("", records), output("sort", records[2] + records[0], records[1]));
  }

  @Test
  public void selfJoin() throws Exception {
    assertEquals("a,b\tc,d\na,b\td,f\n",
        output("selfjoin", "a,b,f \na,b,c\na,c,d\n", "a,b,d\na,b,c"));
  }

  @Test
  public void adjList() throws Exception {
    assertEquals("a\t<c >b >c\nb\t<a\nc\t<a >a\n", output("adjlist", "a b  \nc a\n", "a c\n"));
  }

  @Test
  public void aHubGoesOnInFurtherLines() throws Exception {
    List<String> lines = output("adjlist", "a b\n".repeat(10_001)).lines().collect(toList());
    assertEquals(List.of(4, "a\t>b", "b\t<a"), List.of(lines.size(), lines.get(1), lines.get(3)));
  }

  @Test
  public void wordCount() throws Exception {
    assertEquals("be\t3\nor\t1\nto\t2\n", output("wordcount", "to be or  \nto be\n", "be\n"));
  }

  @Test
  public void grep() throws Exception {
    assertEquals("axe\t2\nflax\t1\n", output("grep", "axe tax flax x\n", "oxen axe\n"));
  }

  @Test
  public void invIndex() throws Exception {
    assertEquals("a\t0.0 1.0\nb\t0.0\nc\t1.0\n", output("invindex", "a b\na\n", "c a\n"));
  }

  @Test
  public void aFileHoldsManyDocuments() throws Exception {
    assertEquals("a\t0.0 0.1\n", output("invindex", "a" + " ".repeat(20_000) + "\na\n"));
  }

  @Test
  public void rankInvIndex() throws Exception {
    assertEquals("a|b|c\t2:10 1:9\nx|y|z\t1:1\n",
        output("rankinvindex", "a|b|c\t1\t9  \nx|y|z\t1\t1\n", "a|b|c\t2\t10\n"));
  }

  @Test
  public void termVector() throws Exception {
    assertEquals("0.0\tb:3 a:2\n1.0\tc:2\n", output("termvector", "a b c\nb a b\n", "c a c\n"));
  }

  @Test
  public void seqCount() throws Exception {
    assertEquals("a|b|a\t0.0\t2\na|b|a\t1.0\t1\nb|a|b\t0.0\t1\n",
        output("seqcount", "a b a b a  \n", "a b a\nb a\n"));
  }

  @Test
  public void histMovies() throws Exception {
    assertEquals("1.5\t2\n5.0\t1\n", output("histmovies", "7:1_1,2_2\n8:1_5 \n", "9:1_1,2_2,3_2"));
  }

  @Test
  public void histRatings() throws Exception {
    assertEquals("1\t1\n2\t3\n", output("histratings", "7:1_1,2_2  \n", "9:1_2,3_2\n"));
  }

  @Test
  public void kmeansPutsEachCentreInItsOwnClusterAndLosesNoMovie() throws Exception {
    StringBuilder movies = new StringBuilder();
    LongStream.range(-KMeans.CLUSTERS, 200)
        .forEach(number -> movies.append(Lines.MOVIES.line(number, 0)).append('\n'));
    List<String> lines = output("kmeans", movies.toString()).lines().collect(toList());
    Map<String, Long> sizes =
        lines.stream().map(line -> line.split("\t")[0]).collect(groupingBy(it -> it, counting()));
    assertEquals(200 + 2 * KMeans.CLUSTERS, lines.size());
    for (int cluster = 0; cluster < KMeans.CLUSTERS; cluster++) {
      String centre = (-1 - cluster) + " of " + sizes.get(Integer.toString(cluster));
      assertTrue(lines.containsAll(
          Arrays.asList(cluster + "\t" + (-1 - cluster), "centre " + cluster + "\t" + centre)));
    }
  }
}
