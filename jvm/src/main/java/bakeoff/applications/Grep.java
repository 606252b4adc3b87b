package bakeoff.applications;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/** Counts each match of a regular expression. */
public final class Grep extends Counting {
  private final Pattern pattern = Pattern.compile("\\b[a-m]+x[a-z]*\\b");

  @Override
  protected void map(LongWritable offset, Text line, Context context)
      throws IOException, InterruptedException {
    for (Matcher matches = pattern.matcher(line.toString()); matches.find(); ) {
      count(matches.group(), context);
    }
  }
}
