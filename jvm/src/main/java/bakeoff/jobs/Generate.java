package bakeoff.jobs;

import bakeoff.data.Lines;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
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
 * Writes all of a run's input. {@code bakeoff.files} lists {@code KIND:ROWS} or {@code
 * KIND:ROWS:FIRST:POPULATION} for each file, and map n writes file n. The kind is one of {@link
 * Lines}, or {@code records}, which TeraGen's own mapper writes.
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
    if ("records".equals(rows.kind)) {
      super.run(context);
      return;
    }
    Lines lines = Lines.valueOf(rows.kind.toUpperCase(Locale.ROOT));
    Text line = new Text();
    Text newline = new Text("\n");
    while (context.nextKeyValue()) {
      line.set(lines.line(context.getCurrentKey().get(), rows.population));
      context.write(line, newline);
    }
  }

  /** The rows of one file. */
  public static final class Rows extends InputSplit implements Writable {
    private String kind;
    private long first;
    private long count;
    private long population;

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
      out.writeUTF(kind);
      out.writeLong(first);
      out.writeLong(count);
      out.writeLong(population);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      kind = in.readUTF();
      first = in.readLong();
      count = in.readLong();
      population = in.readLong();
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
        rows.kind = parts[0];
        rows.first = next;
        rows.count = Long.parseLong(parts[1]);
        rows.population = rows.count;
        if (parts.length > 2) {
          rows.first = Long.parseLong(parts[2]);
          rows.population = Long.parseLong(parts[3]);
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
