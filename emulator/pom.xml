<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.stowaway</groupId>
    <artifactId>stowaway-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>stowaway-emulator</artifactId>
  <description>A user-mode Linux machine on Unicorn. It knows nothing of C++ exceptions.</description>

  <dependencies>
    <dependency>
      <groupId>dev.stowaway</groupId>
      <artifactId>stowaway-abi-model</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.stowaway</groupId>
      <artifactId>stowaway-support</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.zhkl0228</groupId>
      <artifactId>unidbg-unicorn2</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.zhkl0228</groupId>
      <artifactId>unicorn</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.zhkl0228</groupId>
      <artifactId>capstone</artifactId>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.jnr</groupId>
      <artifactId>jffi</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.jnr</groupId>
      <artifactId>jffi</artifactId>
      <classifier>native</classifier>
    </dependency>
    <dependency>
      <groupId>io.github.icedland.iced</groupId>
      <artifactId>iced-x86</artifactId>
    </dependency>
  </dependencies>
</project>
