package bakeoff.applications;

import bakeoff.data.Lines;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/**
 * One round of k-means on movies, as vectors of their ratings. It writes each movie under its
 * nearest centre by cosine similarity, and then each cluster's size and new centre.
 */
public final class KMeans {
  static final int CLUSTERS = 16;

  private KMeans() {}

  public static final class Assign extends Mapper<LongWritable, Text, Text, Text> {
    private final Pairs pairs = new Pairs();
    private final List<Movie> centres = new ArrayList<>();

    @Override
    protected void setup(Context context) {
      for (int index = 0; index < CLUSTERS; index++) {
        centres.add(new Movie(Lines.MOVIES.line(-1 - index, 0)));
      }
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Movie movie = new Movie(line.toString());
      int nearest = 0;
      double best = -1;
      for (int index = 0; index < centres.size(); index++) {
        double similarity = similarity(movie, centres.get(index));
        if (similarity > best) {
          nearest = index;
          best = similarity;
        }
      }
      pairs.write(Integer.toString(nearest), best + " " + movie.name, context);
    }
  }

  public static final class Recentre extends Reducer<Text, Text, Text, Text> {
    private final Pairs pairs = new Pairs();

    @Override
    protected void reduce(Text cluster, Iterable<Text> members, Context context)
        throws IOException, InterruptedException {
      String centre = null;
      double best = -1;
      long size = 0;
      for (Text member : members) {
        String[] fields = member.toString().split(" ");
        pairs.write(cluster.toString(), fields[1], context);
        size++;
        if (Double.parseDouble(fields[0]) > best) {
          best = Double.parseDouble(fields[0]);
          centre = fields[1];
        }
      }
      pairs.write("centre " + cluster, centre + " of " + size, context);
    }
  }

  private static double similarity(Movie one, Movie other) {
    double product = 0;
    for (int ours = 0, theirs = 0; ours < one.users.length && theirs < other.users.length; ) {
      int order = Integer.compare(one.users[ours], other.users[theirs]);
      if (order == 0) {
        product += one.stars[ours] * other.stars[theirs];
      }
      ours += order <= 0 ? 1 : 0;
      theirs += order >= 0 ? 1 : 0;
    }
    return product / (length(one) * length(other));
  }

  private static double length(Movie movie) {
    double squares = 0;
    for (int stars : movie.stars) {
      squares += stars * stars;
    }
    return Math.sqrt(squares);
  }
}
