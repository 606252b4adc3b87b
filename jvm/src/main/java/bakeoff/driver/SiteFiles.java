package bakeoff.driver;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;

/** A configuration directory, by which another process finds the cluster. */
final class SiteFiles {
  private SiteFiles() {}

  static File write(Configuration settings, File parent) throws IOException {
    File directory = Files.createDirectory(new File(parent, "settings").toPath()).toFile();
    // Each part's defaults win over the files of the parts before it.
    for (String part : new String[] {"core", "hdfs", "yarn", "mapred"}) {
      File site = new File(directory, part + "-site.xml");
      try (OutputStream out = Files.newOutputStream(site.toPath())) {
        settings.writeXml(out);
      }
    }
    return directory;
  }

  /** For a client of another Hadoop release, which may not understand this one's defaults. */
  static Configuration withoutDefaults(Configuration settings) {
    Configuration chosen = new Configuration(false);
    settings.forEach(property -> {
      String[] sources = settings.getPropertySources(property.getKey());
      boolean isDefault = sources != null && sources.length > 0
          && sources[sources.length - 1].endsWith("-default.xml");
      if (!isDefault && !property.getKey().startsWith("bakeoff.")) {
        chosen.set(property.getKey(), property.getValue());
      }
    });
    return chosen;
  }
}
