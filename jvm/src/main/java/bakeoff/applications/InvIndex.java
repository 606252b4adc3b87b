package bakeoff.applications;

import java.io.IOException;
import java.util.Collections;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.TreeSet;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** Lists the documents that each word is in. */
public final class InvIndex {
  private InvIndex() {}

  public static final class Postings extends Mapper<LongWritable, Text, Text, Text> {
    private final Pairs pairs = new Pairs();
    private Corpus corpus;

    @Override
    protected void setup(Context context) {
      corpus = new Corpus(context.getInputSplit());
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String document = corpus.documentAt(offset);
      for (StringTokenizer words = new StringTokenizer(line.toString()); words.hasMoreTokens(); ) {
        pairs.write(words.nextToken(), document, context);
      }
    }
  }

  public static final class Documents extends Reducer<Text, Text, Text, Text> {
    private final Pairs pairs = new Pairs();

    @Override
    protected void reduce(Text word, Iterable<Text> lists, Context context)
        throws IOException, InterruptedException {
      Set<String> documents = new TreeSet<>();
      for (Text list : lists) {
        Collections.addAll(documents, list.toString().split(" "));
      }
      pairs.write(word.toString(), String.join(" ", documents), context);
    }
  }
}
