package bakeoff.applications;

import java.io.IOException;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** Joins sets of k items that share all but their last into sets of k + 1, as Apriori does. */
public final class SelfJoin {
  private SelfJoin() {}

  public static final class Split extends Mapper<LongWritable, Text, Text, Text> {
    private final Pairs pairs = new Pairs();

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String set = line.toString().trim();
      int comma = set.lastIndexOf(',');
      pairs.write(set.substring(0, comma), set.substring(comma + 1), context);
    }
  }

  public static final class Join extends Reducer<Text, Text, Text, Text> {
    private final Pairs pairs = new Pairs();

    @Override
    protected void reduce(Text prefix, Iterable<Text> lastItems, Context context)
        throws IOException, InterruptedException {
      Set<String> sorted = new TreeSet<>();
      for (Text item : lastItems) {
        sorted.add(item.toString());
      }
      // Only neighbours are joined, so that the output grows no faster than the input.
      String previous = null;
      for (String item : sorted) {
        if (previous != null) {
          pairs.write(prefix.toString(), previous + "," + item, context);
        }
        previous = item;
      }
    }
  }
}
