package bakeoff.applications;

import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;

/** A mapper whose job counts how often it finds each key. */
abstract class Counting extends Mapper<LongWritable, Text, Text, LongWritable> {
  private final Text key = new Text();
  private final LongWritable once = new LongWritable(1);

  final void count(String found, Context context) throws IOException, InterruptedException {
    key.set(found);
    context.write(key, once);
  }
}
