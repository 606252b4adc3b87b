package bakeoff.driver;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.util.NativeCodeLoader;

/** What the machine under this JVM is, from Linux's own files. What is unknown is left out. */
final class Machine {
  private Machine() {}

  static Map<String, String> facts() throws IOException {
    Map<String, String> facts = new TreeMap<>();
    facts.put("jdk", System.getProperty("java.vendor") + " " + System.getProperty("java.version"));
    facts.put("arch", System.getProperty("os.arch").replace("amd64", "x86_64"));
    facts.put("native_libraries", String.valueOf(NativeCodeLoader.isNativeCodeLoaded()));
    facts.put("file_system", Files.getFileStore(Paths.get(".")).type());

    // Arm processors give a part number and no name.
    String part = find("/proc/cpuinfo", "^CPU part\\s*: (.+)");
    String name = find("/proc/cpuinfo", "^model name\\s*: (.+)");
    facts.put("cpu_model", name != null || part == null ? name : "Arm part " + part);
    String kib = find("/proc/meminfo", "^MemTotal:\\s*(\\d+)");
    facts.put("memory", kib == null ? null : String.valueOf(Long.parseLong(kib) * 1024));
    // EC2's firmware names the instance type, so the metadata service is not needed.
    if (find("/sys/devices/virtual/dmi/id/sys_vendor", "(Amazon EC2)") != null) {
      String product = "/sys/devices/virtual/dmi/id/product_name";
      facts.put("instance_type", find(product, "^([a-z][\\w-]*\\.[\\w-]+)$"));
    }

    List<String> siblings = new ArrayList<>();
    File[] cpus = new File("/sys/devices/system/cpu").listFiles();
    for (File cpu : cpus == null ? new File[0] : cpus) {
      siblings.add(find(cpu + "/topology/thread_siblings", "(.+)"));
    }
    siblings.removeIf(Objects::isNull);
    if (!siblings.isEmpty()) {
      facts.put("vcpus", String.valueOf(siblings.size()));
      facts.put("cores", String.valueOf(new HashSet<>(siblings).size()));
    }
    facts.values().removeIf(Objects::isNull);
    return facts;
  }

  private static String find(String file, String pattern) throws IOException {
    if (!new File(file).canRead()) {
      return null;
    }
    String text = new String(Files.readAllBytes(Paths.get(file)), StandardCharsets.UTF_8);
    Matcher found = Pattern.compile(pattern, Pattern.MULTILINE).matcher(text);
    return found.find() ? found.group(1).trim() : null;
  }
}
