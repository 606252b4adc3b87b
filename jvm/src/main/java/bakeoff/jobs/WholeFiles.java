package bakeoff.jobs;

import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.TextInputFormat;

/**
 * Input formats that give each map one whole file, whatever the block size. Hadoop numbers maps
 * by falling size and otherwise keeps their order, so a task reads the same file everywhere.
 */
public final class WholeFiles {
  private WholeFiles() {}

  /** TeraGen's 100-byte records. */
  public static final class OfRecords extends FileInputFormat<Text, Text> {
    @Override
    public RecordReader<Text, Text> createRecordReader(InputSplit split, TaskAttemptContext task) {
      return new Records.Reader();
    }

    @Override
    protected boolean isSplitable(JobContext context, Path file) {
      return false;
    }
  }

  /** Lines of text. */
  public static final class OfLines extends TextInputFormat {
    @Override
    protected boolean isSplitable(JobContext context, Path file) {
      return false;
    }
  }
}
