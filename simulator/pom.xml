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
  <artifactId>stowaway-simulator</artifactId>
  <description>Joins machine and runtime behind the public Java API.</description>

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
      <groupId>dev.stowaway</groupId>
      <artifactId>stowaway-emulator</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.stowaway</groupId>
      <artifactId>stowaway-unwinder</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.stowaway</groupId>
      <artifactId>stowaway-traces</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.stowaway</groupId>
      <artifactId>stowaway-test-programs</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-toml</artifactId>
    </dependency>
  </dependencies>
</project>
