<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sporf</groupId>
    <artifactId>sporf-parent</artifactId>
    <version>1.0.0</version>
  </parent>

  <artifactId>sporf-browser</artifactId>
  <description>The JavaScript verifier, as resources under dev/sporf/browser/, and the Firefox extension.</description>

  <properties>
    <!-- There are no classes to describe. -->
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <build>
    <resources>
      <resource>
        <directory>src/main/js</directory>
        <targetPath>dev/sporf/browser</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.7.1</version>
        <executions>
          <execution>
            <id>extension</id>
            <!-- Before the tests, since integration-tests/extension loads the zip. -->
            <phase>process-classes</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>src/assembly/extension.xml</descriptor>
              </descriptors>
              <finalName>sporf</finalName>
              <attach>false</attach>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
