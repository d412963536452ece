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
  <artifactId>stowaway-support</artifactId>
  <description>Plumbing for files and text, which knows nothing of exceptions.</description>

  <dependencies>
    <dependency>
      <groupId>dev.stowaway</groupId>
      <artifactId>stowaway-abi-model</artifactId>
    </dependency>
  </dependencies>
</project>
