package bakeoff.applications;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** For each sequence of words, lists its documents, those that have it most often first. */
public final class RankInvIndex {
  private RankInvIndex() {}

  public static final class BySequence extends Mapper<LongWritable, Text, Text, Text> {
    private final Pairs pairs = new Pairs();

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] fields = line.toString().trim().split("\t");
      pairs.write(fields[0], fields[1] + ":" + fields[2], context);
    }
  }

  public static final class Rank extends Reducer<Text, Text, Text, Text> {
    private final Pairs pairs = new Pairs();

    @Override
    protected void reduce(Text sequence, Iterable<Text> postings, Context context)
        throws IOException, InterruptedException {
      Map<String, Long> counts = new HashMap<>();
      for (Text posting : postings) {
        Ranking.add(posting.toString(), counts);
      }
      pairs.write(sequence.toString(), Ranking.mostFrequentFirst(counts, 1), context);
    }
  }
}
