package bakeoff.jobs;

import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** A job with a chosen computation for each record, and a chosen ratio of output to input. */
public final class Microbenchmark {
  private Microbenchmark() {}

  private static final class Fibonacci extends Load {
    private final int computation;
    private long records;

    Fibonacci(TaskAttemptContext context, String side) {
      super(context, side);
      int[] computations = context.getConfiguration().getInts("bakeoff." + side + ".computations");
      int task = context.getTaskAttemptID().getTaskID().getId();
      computation = computations[task % computations.length];
    }

    @Override
    int consume(Text record) {
      // Starting from the record's number stops the compiler from computing it once for all.
      checksum ^= Kernel.fibonacci(records++, computation);
      return quota.next();
    }
  }

  public static final class MapSide extends Mapper<Text, Text, Text, Text> {
    private Load load;

    @Override
    protected void setup(Context context) {
      load = new Fibonacci(context, "map");
    }

    @Override
    protected void map(Text key, Text value, Context context)
        throws IOException, InterruptedException {
      for (int copies = load.consume(value); copies > 0; copies--) {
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

  public static final class ReduceSide extends Load.Reducing {
    @Override
    Load load(TaskAttemptContext context) {
      return new Fibonacci(context, "reduce");
    }
  }
}
