package bakeoff.applications;

import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.TaskInputOutputContext;

/** Writes keys and values that are strings, without a new object for each. */
final class Pairs {
  private final Text key = new Text();
  private final Text value = new Text();

  void write(String first, String second, TaskInputOutputContext<?, ?, Text, Text> context)
      throws IOException, InterruptedException {
    key.set(first);
    value.set(second);
    context.write(key, value);
  }
}
