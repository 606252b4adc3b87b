package bakeoff.driver;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.compress.CompressionCodecFactory;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.util.StringUtils;

/**
 * A part of a job's input, the same on every cluster: whole files, so that tasks keep their size,
 * and the first lines of one more if it is plain text.
 */
final class Sample {
  private static final int BYTES_LOOKED_AT = 4096;

  private Sample() {}

  /** Points a request with a {@code bakeoff.sample} at that fraction of its input. */
  static void narrow(Configuration request) throws IOException {
    if (request.get("bakeoff.sample") == null) {
      return;
    }
    List<FileStatus> files = new ArrayList<>();
    for (String name : StringUtils.split(request.get(FileInputFormat.INPUT_DIR))) {
      Path input = new Path(StringUtils.unEscapeString(name));
      FileStatus[] found = input.getFileSystem(request).globStatus(input);
      gather(found == null ? new FileStatus[0] : found, request, files);
    }
    if (files.isEmpty()) {
      throw new IOException("there is no input in " + request.get(FileInputFormat.INPUT_DIR));
    }
    Collections.sort(files);
    Collections.shuffle(files, new Random(0));
    long total = files.stream().mapToLong(FileStatus::getLen).sum();
    Path directory = new Path(request.get("bakeoff.sample.directory"));
    directory.getFileSystem(request).delete(directory, true);
    copy(files, (long) (total * request.getDouble("bakeoff.sample", 1)), directory, request);
    request.set(FileInputFormat.INPUT_DIR, StringUtils.escapeString(directory.toString()));
  }

  private static void gather(FileStatus[] entries, Configuration request, List<FileStatus> files)
      throws IOException {
    for (FileStatus entry : entries) {
      Path path = entry.getPath();
      if (path.getName().startsWith("_") || path.getName().startsWith(".")) {
        continue;
      }
      if (entry.isDirectory()) {
        gather(path.getFileSystem(request).listStatus(path), request, files);
      } else if (entry.getLen() > 0) {
        files.add(entry);
      }
    }
  }

  private static void copy(List<FileStatus> files, long wanted, Path into, Configuration request)
      throws IOException {
    long left = Math.max(wanted, 1);
    for (int index = 0; index < files.size() && left > 0; index++) {
      FileStatus file = files.get(index);
      boolean whole = file.getLen() <= left || !isPlainText(file, request);
      Path copy = new Path(into, index + "-" + file.getPath().getName());
      try (InputStream in = open(file, request);
          OutputStream out = into.getFileSystem(request).create(copy)) {
        IOUtils.copyBytes(in, out, whole ? file.getLen() : left, false);
        for (int next = 0; !whole && next != '\n' && (next = in.read()) >= 0; ) {
          out.write(next);
        }
      }
      left -= file.getLen();
    }
  }

  /** Sequence files, Avro, ORC and Parquet all have zeros near their start, and text has none. */
  private static boolean isPlainText(FileStatus file, Configuration request) throws IOException {
    try (InputStream in = open(file, request)) {
      for (int read = 0; read < BYTES_LOOKED_AT; read++) {
        if (in.read() == 0) {
          return false;
        }
      }
    }
    return new CompressionCodecFactory(request).getCodec(file.getPath()) == null;
  }

  private static InputStream open(FileStatus file, Configuration request) throws IOException {
    FileSystem store = file.getPath().getFileSystem(request);
    return new BufferedInputStream(store.open(file.getPath()));
  }
}
