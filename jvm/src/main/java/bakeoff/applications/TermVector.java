package bakeoff.applications;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.StringTokenizer;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** For each document, lists the words that it has more than once, the most frequent first. */
public final class TermVector {
  private TermVector() {}

  public static final class Terms extends Mapper<LongWritable, Text, Text, Text> {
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
        pairs.write(document, words.nextToken() + ":1", context);
      }
    }
  }

  public static final class Frequent extends Reducer<Text, Text, Text, Text> {
    private final Pairs pairs = new Pairs();

    @Override
    protected void reduce(Text document, Iterable<Text> terms, Context context)
        throws IOException, InterruptedException {
      Map<String, Long> counts = new HashMap<>();
      for (Text term : terms) {
        Ranking.add(term.toString(), counts);
      }
      pairs.write(document.toString(), Ranking.mostFrequentFirst(counts, 2), context);
    }
  }
}
