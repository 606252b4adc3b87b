package bakeoff.applications;

import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/** Counts movies by their mean rating, rounded down to half a star. */
public final class HistMovies extends Counting {
  @Override
  protected void map(LongWritable offset, Text line, Context context)
      throws IOException, InterruptedException {
    int[] stars = new Movie(line.toString()).stars;
    int halves = 2 * Arrays.stream(stars).sum() / stars.length;
    count(Double.toString(halves / 2.0), context);
  }
}
