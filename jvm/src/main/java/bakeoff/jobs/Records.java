package bakeoff.jobs;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/**
 * Files of TeraGen's records: a key and a value with nothing between them. TeraSort's own formats
 * link only against the Hadoop release that they came with.
 */
public final class Records {
  private static final int KEY_BYTES = 10;
  private static final int RECORD_BYTES = 100;

  private Records() {}

  /** Reads a whole file. */
  static final class Reader extends RecordReader<Text, Text> {
    private final byte[] record = new byte[RECORD_BYTES];
    private final Text key = new Text();
    private final Text value = new Text();
    private DataInputStream in;
    private long size;
    private long consumed;

    @Override
    public void initialize(InputSplit split, TaskAttemptContext context) throws IOException {
      Path file = ((FileSplit) split).getPath();
      size = ((FileSplit) split).getLength();
      in = file.getFileSystem(context.getConfiguration()).open(file);
    }

    @Override
    public boolean nextKeyValue() throws IOException {
      if (consumed >= size) {
        return false;
      }
      in.readFully(record);
      consumed += RECORD_BYTES;
      key.set(record, 0, KEY_BYTES);
      value.set(record, KEY_BYTES, RECORD_BYTES - KEY_BYTES);
      return true;
    }

    @Override
    public Text getCurrentKey() {
      return key;
    }

    @Override
    public Text getCurrentValue() {
      return value;
    }

    @Override
    public float getProgress() {
      return size == 0 ? 1 : (float) consumed / size;
    }

    @Override
    public void close() throws IOException {
      if (in != null) {
        in.close();
      }
    }
  }

  static final class Writer extends RecordWriter<Text, Text> {
    private final OutputStream out;

    Writer(Path file, TaskAttemptContext context) throws IOException {
      out = file.getFileSystem(context.getConfiguration()).create(file);
    }

    @Override
    public void write(Text key, Text value) throws IOException {
      out.write(key.getBytes(), 0, key.getLength());
      out.write(value.getBytes(), 0, value.getLength());
    }

    @Override
    public void close(TaskAttemptContext context) throws IOException {
      out.close();
    }
  }

  public static final class Output extends FileOutputFormat<Text, Text> {
    @Override
    public RecordWriter<Text, Text> getRecordWriter(TaskAttemptContext context) throws IOException {
      return new Writer(getDefaultWorkFile(context, ""), context);
    }
  }
}
