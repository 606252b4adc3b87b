package bakeoff.applications;

import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/** Counts the ratings of each number of stars. */
public final class HistRatings extends Counting {
  @Override
  protected void map(LongWritable offset, Text line, Context context)
      throws IOException, InterruptedException {
    for (int stars : new Movie(line.toString()).stars) {
      count(Integer.toString(stars), context);
    }
  }
}
