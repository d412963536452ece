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
  <artifactId>stowaway-unwinder</artifactId>
  <description>The exception runtime: frame walk, personality, the two phases and the schemes.</description>

  <dependencies>
    <dependency>
      <groupId>dev.stowaway</groupId>
      <artifactId>stowaway-abi-model</artifactId>
    </dependency>
  <dependency>
      <groupId>io.github.icedland.iced</groupId>
      <artifactId>iced-x86</artifactId>
    </dependency>
  </dependencies>
</project>
