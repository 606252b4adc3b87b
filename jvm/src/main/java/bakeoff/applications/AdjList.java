package bakeoff.applications;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** Lists the vertices that link to each vertex ({@code <}) and those it links to ({@code >}). */
public final class AdjList {
  /** A hub goes on in further lines, so that it fits in memory. */
  private static final int LINKS_IN_A_LINE = 10_000;

  private AdjList() {}

  public static final class BothEnds extends Mapper<LongWritable, Text, Text, Text> {
    private final Pairs pairs = new Pairs();

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] ends = line.toString().split(" ");
      pairs.write(ends[0], ">" + ends[1], context);
      pairs.write(ends[1], "<" + ends[0], context);
    }
  }

  public static final class Gather extends Reducer<Text, Text, Text, Text> {
    private final Pairs pairs = new Pairs();

    @Override
    protected void reduce(Text vertex, Iterable<Text> links, Context context)
        throws IOException, InterruptedException {
      List<String> held = new ArrayList<>();
      for (Iterator<Text> rest = links.iterator(); rest.hasNext(); ) {
        held.add(rest.next().toString());
        if (held.size() == LINKS_IN_A_LINE || !rest.hasNext()) {
          Collections.sort(held);
          pairs.write(vertex.toString(), String.join(" ", held), context);
          held.clear();
        }
      }
    }
  }
}
