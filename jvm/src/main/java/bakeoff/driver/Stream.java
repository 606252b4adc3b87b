package bakeoff.driver;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Sends random bytes from memory, without end, to whoever connects. */
final class Stream implements Closeable {
  private static final int BUFFER_BYTES = 256 << 10;
  private static final int BACKLOG = 128;
  private static final int PATIENCE_MS = 30_000;
  /** This part of a fetch is not counted, since TCP is still finding its pace. */
  private static final double WARM_UP = 0.2;

  private final byte[] bytes = new byte[BUFFER_BYTES];
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final ServerSocket server;

  Stream(String host) throws IOException {
    new Random(0).nextBytes(bytes);
    server = new ServerSocket(0, BACKLOG, InetAddress.getByName(host));
    threads.submit(this::serve);
  }

  int port() {
    return server.getLocalPort();
  }

  /** Ends with an exception when the peer, or this stream, closes. */
  private Void serve() throws IOException {
    try (Socket peer = server.accept()) {
      threads.submit(this::serve);
      while (true) {
        peer.getOutputStream().write(bytes);
      }
    }
  }

  @Override
  public void close() throws IOException {
    threads.shutdown();
    server.close();
  }

  /** The bytes a second that arrive from all these streams together. */
  static long fetch(List<InetSocketAddress> streams, double seconds)
      throws IOException, InterruptedException {
    List<Callable<Double>> fetches = new ArrayList<>();
    streams.forEach(stream -> fetches.add(() -> fetch(stream, seconds)));
    ExecutorService threads = Executors.newFixedThreadPool(streams.size());
    try {
      double rate = 0;
      for (Future<Double> fetched : threads.invokeAll(fetches)) {
        rate += fetched.get();
      }
      return Math.round(rate);
    } catch (ExecutionException failure) {
      throw new IOException("workers cannot fetch from each other on a free port", failure);
    } finally {
      threads.shutdown();
    }
  }

  private static double fetch(InetSocketAddress stream, double seconds) throws IOException {
    try (Socket socket = new Socket()) {
      socket.connect(stream, PATIENCE_MS);
      socket.setSoTimeout(PATIENCE_MS);
      rateOf(socket.getInputStream(), seconds * WARM_UP);
      return rateOf(socket.getInputStream(), seconds * (1 - WARM_UP));
    }
  }

  private static double rateOf(InputStream in, double seconds) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    long began = System.nanoTime();
    long received = 0;
    double elapsed;
    do {
      int count = in.read(buffer);
      if (count < 0) {
        throw new IOException("the other worker stopped sending");
      }
      received += count;
      elapsed = (System.nanoTime() - began) / 1e9;
    } while (elapsed < seconds);
    return received / elapsed;
  }
}
