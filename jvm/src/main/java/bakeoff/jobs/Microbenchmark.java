package bakeoff.jobs;

import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** A job with a chosen computation for each record, and a chosen ratio of output to input. */
public final class Microbenchmark {
  private Microbenchmark() {}

  /** What one task does with each record. */
  private static final class Load {
    private final int computation;
    private final Quota quota;
    private long records;
    private long checksum;

    Load(TaskAttemptContext context, String side) {
      int[] computations = context.getConfiguration().getInts("bakeoff." + side + ".computations");
      int task = context.getTaskAttemptID().getTaskID().getId();
      computation = computations[task % computations.length];
      quota = new Quota(context, side);
    }

    /** Computes, and returns how many records to emit for this one. */
    int consume() {
      // Starting from the record's number stops the compiler from computing it once for all.
      checksum ^= Kernel.fibonacci(records++, computation);
      return quota.next();
    }

    void finish() {
      Kernel.sink = checksum;
    }
  }

  public static final class MapSide extends Mapper<Text, Text, Text, Text> {
    private Load load;

    @Override
    protected void setup(Context context) {
      load = new Load(context, "map");
    }

    @Override
    protected void map(Text key, Text value, Context context)
        throws IOException, InterruptedException {
      for (int copies = load.consume(); copies > 0; copies--) {
        context.write(key, value);
        // Copies get keys of their own: equal keys would be unusually cheap to sort.
        key.getBytes()[0] += 101;
      }
    }

    @Override
    protected void cleanup(Context context) {
      load.finish();
    }
  }

  public static final class ReduceSide extends Reducer<Text, Text, Text, Text> {
    private Load load;

    @Override
    protected void setup(Context context) {
      load = new Load(context, "reduce");
    }

    @Override
    protected void reduce(Text key, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      for (Text value : values) {
        for (int copies = load.consume(); copies > 0; copies--) {
          context.write(key, value);
        }
      }
    }

    @Override
    protected void cleanup(Context context) {
      load.finish();
    }
  }
}
