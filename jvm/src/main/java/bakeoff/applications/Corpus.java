package bakeoff.applications;

import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** Divides a file of text into documents of equal size. */
final class Corpus {
  private static final long DOCUMENT_BYTES = 20_000;

  private final String file;

  Corpus(InputSplit split) {
    String name = ((FileSplit) split).getPath().getName();
    file = name.substring(name.lastIndexOf('-') + 1);
  }

  String documentAt(LongWritable offset) {
    return file + "." + offset.get() / DOCUMENT_BYTES;
  }
}
