package bakeoff.applications;

import java.io.IOException;
import java.util.StringTokenizer;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/** Counts each word of a text. */
public final class WordCount extends Counting {
  @Override
  protected void map(LongWritable offset, Text line, Context context)
      throws IOException, InterruptedException {
    for (StringTokenizer words = new StringTokenizer(line.toString()); words.hasMoreTokens(); ) {
      count(words.nextToken(), context);
    }
  }
}
