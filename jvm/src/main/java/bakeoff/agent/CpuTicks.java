package bakeoff.agent;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.StringTokenizer;

/** A machine's CPU time, and the part of it that the hypervisor gave to other machines. */
public final class CpuTicks {
  public static final String ALL = "HOST_TICKS";
  public static final String STOLEN = "HOST_STOLEN_TICKS";
  /** Steal is the eighth column; those after it are counted in the first two already. */
  private static final int COLUMNS = 8;

  public final long all;
  public final long stolen;

  public CpuTicks(long all, long stolen) {
    this.all = all;
    this.stolen = stolen;
  }

  /** Zero where Linux's counters cannot be read. */
  public static CpuTicks now() {
    try (BufferedReader lines = Files.newBufferedReader(Paths.get("/proc/stat"))) {
      StringTokenizer columns = new StringTokenizer(lines.readLine().substring("cpu".length()));
      long all = 0;
      long last = 0;
      for (int column = 0; column < COLUMNS; column++) {
        last = Long.parseLong(columns.nextToken());
        all += last;
      }
      return new CpuTicks(all, last);
    } catch (IOException | RuntimeException unreadable) {
      return new CpuTicks(0, 0);
    }
  }

  public CpuTicks since(CpuTicks earlier) {
    return new CpuTicks(all - earlier.all, stolen - earlier.stolen);
  }
}
