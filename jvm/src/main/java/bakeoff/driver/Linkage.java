package bakeoff.driver;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Finds the classes, methods and fields that bakeoff's jar uses and a class path lacks. A JVM
 * would notice each only when a job first reached it.
 */
final class Linkage {
  static final String[] OF_TASKS = {"agent", "applications", "data", "jobs"};
  static final String[] OF_CLIENTS = {"driver"};

  private final ClassLoader loader;
  /** With a null for each class that is absent. */
  private final Map<String, Outline> outlines = new HashMap<>();
  private final Set<String> reached = new HashSet<>();
  private final Deque<String> unread = new ArrayDeque<>();
  private final Set<String> missing = new TreeSet<>();

  private Linkage(ClassLoader loader) {
    this.loader = loader;
  }

  /** Starts from these packages of the jar, and follows them into the code that it bundles. */
  static Set<String> missing(File jar, ClassLoader loader, String[] packages) throws IOException {
    Linkage linkage = new Linkage(loader);
    try (ZipFile archive = new ZipFile(jar)) {
      for (ZipEntry entry : Collections.list(archive.entries())) {
        if (entry.getName().matches("bakeoff/(" + String.join("|", packages) + ")/.*\\.class")) {
          linkage.use(entry.getName().replace(".class", ""), null);
        }
      }
    }
    while (!linkage.unread.isEmpty()) {
      linkage.read(linkage.unread.pop(), linkage.new Uses(), ClassReader.SKIP_DEBUG);
    }
    return linkage.missing;
  }

  /** The member is a name and a descriptor, or null for the class itself. */
  private void use(String owner, String member) {
    if (owner.startsWith("[") || owner.startsWith("java")) {
      return;
    }
    if (outline(owner) == null) {
      missing.add(owner.replace('/', '.'));
      return;
    }
    if (owner.startsWith("bakeoff/") && reached.add(owner)) {
      unread.push(owner);
    }
    if (member != null && !has(owner, member)) {
      missing.add(owner.replace('/', '.') + "." + member);
    }
  }

  private boolean has(String owner, String member) {
    Outline outline = outline(owner);
    if (outline == null) {
      return false;
    }
    boolean isInherited = !member.startsWith("<init>");
    return outline.members.contains(member)
        || isInherited && outline.parents.stream().anyMatch(parent -> has(parent, member));
  }

  private Outline outline(String name) {
    if (!outlines.containsKey(name)) {
      Outline outline = new Outline();
      boolean isOfJdk = name.startsWith("java");
      boolean found = isOfJdk ? outline.reflect(name) : read(name, outline, ClassReader.SKIP_CODE);
      outlines.put(name, found ? outline : null);
    }
    return outlines.get(name);
  }

  private boolean read(String name, ClassVisitor visitor, int skipped) {
    try (InputStream code = loader.getResourceAsStream(name + ".class")) {
      if (code != null) {
        new ClassReader(code).accept(visitor, skipped);
      }
      return code != null;
    } catch (IOException unreadable) {
      throw new IllegalStateException("cannot read the class " + name, unreadable);
    }
  }

  /** What a class declares, and what it inherits from. */
  private static final class Outline extends ClassVisitor {
    final Set<String> members = new HashSet<>();
    final List<String> parents = new ArrayList<>();

    Outline() {
      super(Opcodes.ASM9);
    }

    /** For the JDK's own classes, whose bytecode may be newer than ASM. */
    boolean reflect(String name) {
      Class<?> type;
      try {
        type = Class.forName(name.replace('/', '.'));
      } catch (ClassNotFoundException absent) {
        return false;
      }
      for (Method method : type.getDeclaredMethods()) {
        members.add(method.getName() + Type.getMethodDescriptor(method));
      }
      for (Field field : type.getDeclaredFields()) {
        members.add(field.getName() + " " + Type.getDescriptor(field.getType()));
      }
      for (Class<?> parent : type.getInterfaces()) {
        parents.add(Type.getInternalName(parent));
      }
      if (type.getSuperclass() != null) {
        parents.add(Type.getInternalName(type.getSuperclass()));
      }
      return true;
    }

    @Override
    public void visit(
        int version, int access, String name, String signature, String parent, String[] others) {
      parents.add(parent);
      Collections.addAll(parents, others);
    }

    @Override
    public FieldVisitor visitField(
        int access, String name, String descriptor, String signature, Object value) {
      members.add(name + " " + descriptor);
      return null;
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      members.add(name + descriptor);
      return null;
    }
  }

  private final class Uses extends ClassVisitor {
    Uses() {
      super(Opcodes.ASM9);
    }

    @Override
    public void visit(
        int version, int access, String name, String signature, String parent, String[] others) {
      outline(name).parents.forEach(inherited -> use(inherited, null));
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      return new Instructions();
    }
  }

  private final class Instructions extends MethodVisitor {
    Instructions() {
      super(Opcodes.ASM9);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
      use(type, null);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      use(owner, name + " " + descriptor);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      use(owner, name + descriptor);
    }

    @Override
    public void visitInvokeDynamicInsn(
        String name, String descriptor, Handle bootstrap, Object... arguments) {
      for (Object argument : arguments) {
        if (argument instanceof Handle && ((Handle) argument).getTag() > Opcodes.H_PUTSTATIC) {
          Handle method = (Handle) argument;
          use(method.getOwner(), method.getName() + method.getDesc());
        }
      }
    }

    @Override
    public void visitLdcInsn(Object constant) {
      if (constant instanceof Type && ((Type) constant).getSort() == Type.OBJECT) {
        use(((Type) constant).getInternalName(), null);
      }
    }
  }
}
