package bakeoff.jobs;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.map.WrappedMapper;
import org.apache.hadoop.mapreduce.task.MapContextImpl;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;

/** Runs the generator and each benchmark's map on a few records, inside another job's task. */
public final class Rehearsal {
  private static final int ROWS = 20;
  private static final int RECORD_BYTES = 100;

  private final TaskAttemptContext task;
  private final Configuration settings;
  private final Path directory;

  /** The directory should be where the benchmarks' data will be, so that access to it is tried. */
  public Rehearsal(TaskAttemptContext task, Path directory) {
    this.task = task;
    this.settings = new Configuration(task.getConfiguration());
    this.directory = new Path(directory, task.getTaskAttemptID().toString());
  }

  public void run() throws IOException, InterruptedException {
    settings.setInt("bakeoff.map.computations", 1);
    map(new Microbenchmark.MapSide(), new WholeFiles.OfRecords(), generate("records"), "mapped");
    FileSplit text = generate("text");
    for (Kernel kernel : Kernel.values()) {
      settings.set("bakeoff.kernel", kernel.name());
      map(new Variation.MapSide(), new WholeFiles.OfLines(), text, kernel.name());
    }
  }

  private FileSplit generate(String kind) throws IOException, InterruptedException {
    settings.set("bakeoff.files", kind + ":" + ROWS);
    Generate.Files files = new Generate.Files();
    InputSplit rows = files.getSplits(context()).get(0);
    return map(new Generate(), files, rows, kind);
  }

  private TaskAttemptContext context() {
    return new TaskAttemptContextImpl(settings, task.getTaskAttemptID());
  }

  /** Returns the file that the mapper wrote. */
  private <K, V> FileSplit map(Mapper<K, V, Text, Text> mapper, InputFormat<K, V> format,
      InputSplit split, String name) throws IOException, InterruptedException {
    Path file = new Path(directory, name);
    RecordWriter<Text, Text> writer = new Records.Writer(file, task);
    try (RecordReader<K, V> reader = format.createRecordReader(split, context())) {
      reader.initialize(split, context());
      mapper.run(new WrappedMapper<K, V, Text, Text>().getMapContext(
          new MapContextImpl<K, V, Text, Text>(
              settings, task.getTaskAttemptID(), reader, writer, null, null, split) {
            @Override
            public Counter getCounter(Enum<?> counter) {
              return task.getCounter(counter);
            }
          }));
    }
    writer.close(task);
    long size = file.getFileSystem(settings).getFileStatus(file).getLen();
    if (size < ROWS * RECORD_BYTES / 2) {
      throw new IOException(file + " has only " + size + " bytes for " + ROWS + " records");
    }
    return new FileSplit(file, 0, size, new String[0]);
  }
}
