package bakeoff.agent;

import java.lang.instrument.Instrumentation;

/** The entry point of {@code -javaagent:bakeoff.jar}. Whatever goes wrong, the job still runs. */
public final class Agent {
  /** The system property that holds {@link #READY}, or else why the agent gave up. */
  public static final String STATE = "bakeoff.agent";
  public static final String READY = "ready";

  private Agent() {}

  public static void premain(String mode, Instrumentation instrumentation) {
    if ("loopback".equals(mode)) {
      instrumentation.addTransformer(new LoopbackRewriter());
      return;
    }
    try {
      // Hadoop starts each task in a JVM of its own, with the attempt's id as an argument.
      String command = System.getProperty("sun.java.command", "");
      boolean map = command.contains("_m_");
      if (!command.contains("attempt_") || map == command.contains("_r_")) {
        throw new IllegalStateException("this JVM does not run a MapReduce task");
      }
      new HookInserter(map ? Hooks.forMaps() : Hooks.forReduces()).install(instrumentation);
      PhaseClock.enable(map, "steal".equals(mode) ? CpuTicks.now() : null);
      System.setProperty(STATE, READY);
    } catch (Exception | LinkageError failure) {
      giveUp(failure);
    }
  }

  static void giveUp(Throwable cause) {
    System.setProperty(STATE, cause.toString());
    System.err.println("bakeoff agent: cannot profile this task, which runs as usual: " + cause);
  }
}
