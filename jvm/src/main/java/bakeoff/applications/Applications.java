package bakeoff.applications;

import java.io.IOException;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;

/** The standard applications that read lines of text; Sort, the twelfth, needs no code. */
public final class Applications {
  private Applications() {}

  /** Keys and values are text unless they are counts. */
  public static void configure(String name, Job job) throws IOException {
    switch (name) {
      case "wordcount":
        counting(job, WordCount.class);
        break;
      case "grep":
        counting(job, Grep.class);
        break;
      case "seqcount":
        counting(job, SeqCount.class);
        break;
      case "histmovies":
        counting(job, HistMovies.class);
        break;
      case "histratings":
        counting(job, HistRatings.class);
        break;
      case "selfjoin":
        use(job, SelfJoin.Split.class, SelfJoin.Join.class);
        break;
      case "adjlist":
        use(job, AdjList.BothEnds.class, AdjList.Gather.class);
        break;
      case "invindex":
        use(job, InvIndex.Postings.class, InvIndex.Documents.class);
        job.setCombinerClass(InvIndex.Documents.class);
        break;
      case "rankinvindex":
        use(job, RankInvIndex.BySequence.class, RankInvIndex.Rank.class);
        break;
      case "termvector":
        use(job, TermVector.Terms.class, TermVector.Frequent.class);
        break;
      case "kmeans":
        use(job, KMeans.Assign.class, KMeans.Recentre.class);
        break;
      default:
        throw new IOException("this jar has no job called '" + name + "'; rebuild it");
    }
  }

  private static void use(Job job, Class<? extends Mapper<?, ?, ?, ?>> mapper,
      Class<? extends Reducer<?, ?, ?, ?>> reducer) {
    job.setMapperClass(mapper);
    job.setReducerClass(reducer);
  }

  private static void counting(Job job, Class<? extends Mapper<?, ?, ?, ?>> mapper) {
    job.setMapperClass(mapper);
    job.setCombinerClass(LongSumReducer.class);
    job.setReducerClass(LongSumReducer.class);
    job.setOutputValueClass(LongWritable.class);
  }
}
