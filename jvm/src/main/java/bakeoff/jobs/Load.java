package bakeoff.jobs;

import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** What one task of a benchmark does with each record. */
abstract class Load {
  final Quota quota;
  long checksum;

  Load(TaskAttemptContext context, String side) {
    quota = new Quota(context, side);
  }

  /** Computes, and returns how many records to emit for this one. */
  abstract int consume(Text record);

  void finish() {
    Kernel.sink = checksum;
  }

  /** Puts out each value as often as its load says. */
  abstract static class Reducing extends Reducer<Text, Text, Text, Text> {
    private Load load;

    abstract Load load(TaskAttemptContext context);

    @Override
    protected void setup(Context context) {
      load = load(context);
    }

    @Override
    protected void reduce(Text key, Iterable<Text> values, Context context)
        throws IOException, InterruptedException {
      for (Text value : values) {
        for (int copies = load.consume(value); copies > 0; copies--) {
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
