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
  <artifactId>stowaway-test-programs</artifactId>
  <description>The C++ corpus, the lessons, the compiler driver and the program generator.</description>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <resource>
        <directory>../native-runtime</directory>
        <targetPath>native-runtime</targetPath>
        <includes>
          <include>CMakeLists.txt</include>
          <include>flags/*</include>
          <include>src/**</include>
        </includes>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Java 17 encodes file names by the locale, and the tests use accented ones. -->
          <environmentVariables>
            <LC_ALL>C.UTF-8</LC_ALL>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
