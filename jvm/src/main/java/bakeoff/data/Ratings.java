package bakeoff.data;

import java.util.SplittableRandom;

/** Movie ratings, which users give in turn. Each depends only on its number and the users'. */
final class Ratings {
  /** A prime, so that steps of any length reach every movie before they reach one again. */
  private static final int MOVIES = 1009;

  private Ratings() {}

  /** The user, the movie and one to five stars, with tabs between. */
  static String line(long number, long users) {
    long user = number % users;
    SplittableRandom taste = new SplittableRandom(user);
    long first = taste.nextInt(MOVIES);
    long movie = (first + number / users * taste.nextInt(1, MOVIES)) % MOVIES;
    double quality = new SplittableRandom(-1 - movie).nextDouble(2.6, 4.6);
    double mood = new SplittableRandom(user * MOVIES + movie).split().nextDouble(-1.5, 1.5);
    return user + "\t" + movie + "\t" + Math.min(5, Math.round(quality + mood));
  }
}
