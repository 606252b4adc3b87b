package bakeoff.applications;

/** A line of the movie data: the users who rated it, in ascending order, and their stars. */
final class Movie {
  final String name;
  final int[] users;
  final int[] stars;

  Movie(String line) {
    int colon = line.indexOf(':');
    name = line.substring(0, colon);
    String[] ratings = line.substring(colon + 1).trim().split(",");
    users = new int[ratings.length];
    stars = new int[ratings.length];
    for (int index = 0; index < ratings.length; index++) {
      int gap = ratings[index].indexOf('_');
      users[index] = Integer.parseInt(ratings[index].substring(0, gap));
      stars[index] = Integer.parseInt(ratings[index].substring(gap + 1));
    }
  }
}
