package bakeoff.jobs;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.examples.terasort.TeraGen;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/**
 * Writes all of a run's input. {@code bakeoff.files} lists {@code records:ROWS}, {@code
 * text:ROWS} or {@code ratings:ROWS:FIRST:USERS} for each file, and map n writes file n, with
 * TeraGen's own mapper for records.
 */
public final class Generate extends TeraGen.SortGenMapper {
  static void configure(Job job) {
    job.setInputFormatClass(Files.class);
    job.setMapperClass(Generate.class);
    job.setNumReduceTasks(0);
  }

  @Override
  public void run(Context context) throws IOException, InterruptedException {
    Rows rows = (Rows) context.getInputSplit();
    if (!rows.text) {
      super.run(context);
      return;
    }
    byte[] bytes = new byte[ZipfText.LINE_BYTES];
    Text line = new Text();
    Text newline = new Text("\n");
    while (context.nextKeyValue()) {
      long number = context.getCurrentKey().get();
      if (rows.users > 0) {
        line.set(Ratings.line(number, rows.users));
      } else {
        ZipfText.fill(bytes, number);
        line.set(bytes);
      }
      context.write(line, newline);
    }
  }

  /** The rows of one file. */
  public static final class Rows extends InputSplit implements Writable {
    private boolean text;
    private long first;
    private long count;
    /** Zero unless the text is ratings. */
    private long users;

    /** The same for all, so that Hadoop does not reorder the files by size. */
    @Override
    public long getLength() {
      return 0;
    }

    @Override
    public String[] getLocations() {
      return new String[0];
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeBoolean(text);
      out.writeLong(first);
      out.writeLong(count);
      out.writeLong(users);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      text = in.readBoolean();
      first = in.readLong();
      count = in.readLong();
      users = in.readLong();
    }
  }

  public static final class Files extends InputFormat<LongWritable, NullWritable> {
    @Override
    public List<InputSplit> getSplits(JobContext job) {
      List<InputSplit> files = new ArrayList<>();
      long next = 0;
      for (String file : job.getConfiguration().getTrimmedStrings("bakeoff.files")) {
        Rows rows = new Rows();
        String[] parts = file.split(":");
        rows.text = !"records".equals(parts[0]);
        rows.first = next;
        rows.count = Long.parseLong(parts[1]);
        if ("ratings".equals(parts[0])) {
          rows.first = Long.parseLong(parts[2]);
          rows.users = Long.parseLong(parts[3]);
        }
        next += rows.count;
        files.add(rows);
      }
      return files;
    }

    @Override
    public RecordReader<LongWritable, NullWritable> createRecordReader(
        InputSplit split, TaskAttemptContext context) {
      return new RowNumbers((Rows) split);
    }
  }

  private static final class RowNumbers extends RecordReader<LongWritable, NullWritable> {
    private final LongWritable row = new LongWritable();
    private final Rows rows;
    private long done;

    RowNumbers(Rows rows) {
      this.rows = rows;
    }

    @Override
    public void initialize(InputSplit split, TaskAttemptContext context) {}

    @Override
    public boolean nextKeyValue() {
      row.set(rows.first + done);
      return done++ < rows.count;
    }

    @Override
    public LongWritable getCurrentKey() {
      return row;
    }

    @Override
    public NullWritable getCurrentValue() {
      return NullWritable.get();
    }

    @Override
    public float getProgress() {
      return Math.min(1f, (float) done / rows.count);
    }

    @Override
    public void close() {}
  }
}
