package bakeoff.applications;

import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/** Counts each sequence of three words in each document. */
public final class SeqCount extends Counting {
  private Corpus corpus;

  @Override
  protected void setup(Context context) {
    corpus = new Corpus(context.getInputSplit());
  }

  @Override
  protected void map(LongWritable offset, Text line, Context context)
      throws IOException, InterruptedException {
    String document = corpus.documentAt(offset);
    String[] words = line.toString().split(" ");
    for (int last = 2; last < words.length; last++) {
      count(words[last - 2] + "|" + words[last - 1] + "|" + words[last] + "\t" + document, context);
    }
  }
}
