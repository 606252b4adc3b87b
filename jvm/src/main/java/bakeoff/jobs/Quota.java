package bakeoff.jobs;

import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** Spreads a task's output evenly over its input records. */
final class Quota {
  private final double forEachRecord;
  private long records;
  private long emitted;

  Quota(TaskAttemptContext context, String side) {
    forEachRecord = context.getConfiguration().getDouble("bakeoff." + side + ".selectivity", 1);
  }

  /** How many records to emit for the next one read. */
  int next() {
    records++;
    int due = (int) ((long) (records * forEachRecord) - emitted);
    emitted += due;
    return due;
  }
}
