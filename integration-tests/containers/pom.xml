<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.sporf</groupId>
    <artifactId>sporf-parent</artifactId>
    <version>1.0.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>sporf-servlet-containers-it</artifactId>
  <description>One suite for the filter, run on Jetty 12, Tomcat 10.1 and Tomcat 11.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <jetty-jsp.version>12.1.12</jetty-jsp.version>
    <tomcat10.version>10.1.55</tomcat10.version>
    <tomcat11.version>11.0.29</tomcat11.version>
    <!-- The 3 GB download: -DexcludedGroups=none -Dgroups=huge -->
    <excludedGroups>huge</excludedGroups>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.sporf</groupId>
      <artifactId>sporf-servlet</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- First, so that the tests compile against its Servlet 6.1. -->
    <dependency>
      <groupId>org.apache.tomcat.embed</groupId>
      <artifactId>tomcat-embed-core</artifactId>
      <version>${tomcat11.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty.ee10</groupId>
      <artifactId>jetty-ee10-annotations</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty.http2</groupId>
      <artifactId>jetty-http2-server</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <!-- Each run has one container on its class path, with that container's own Servlet API and JSP engine. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-Xmx192m ${test.jvm} -XX:SoftRefLRUPolicyMSPerMB=0</argLine>
          <systemPropertyVariables>
            <org.slf4j.simpleLogger.defaultLogLevel>off</org.slf4j.simpleLogger.defaultLogLevel>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <id>default-test</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <reportNameSuffix>jetty</reportNameSuffix>
              <systemPropertyVariables>
                <sporf.container>jetty</sporf.container>
              </systemPropertyVariables>
              <classpathDependencyExcludes>org.apache.tomcat.embed:*</classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <additionalClasspathDependency>
                  <groupId>org.eclipse.jetty.ee10</groupId>
                  <artifactId>jetty-ee10-apache-jsp</artifactId>
                  <version>${jetty-jsp.version}</version>
                </additionalClasspathDependency>
              </additionalClasspathDependencies>
            </configuration>
          </execution>
          <execution>
            <id>tomcat10</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <reportNameSuffix>tomcat10</reportNameSuffix>
              <systemPropertyVariables>
                <sporf.container>tomcat10</sporf.container>
              </systemPropertyVariables>
              <classpathDependencyExcludes>org.apache.tomcat.embed:*,jakarta.servlet:*,org.eclipse.jetty*:*</classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <additionalClasspathDependency>
                  <groupId>org.apache.tomcat.embed</groupId>
                  <artifactId>tomcat-embed-jasper</artifactId>
                  <version>${tomcat10.version}</version>
                </additionalClasspathDependency>
              </additionalClasspathDependencies>
            </configuration>
          </execution>
          <execution>
            <id>tomcat11</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <reportNameSuffix>tomcat11</reportNameSuffix>
              <systemPropertyVariables>
                <sporf.container>tomcat11</sporf.container>
              </systemPropertyVariables>
              <classpathDependencyExcludes>org.apache.tomcat.embed:*,jakarta.servlet:*,org.eclipse.jetty*:*</classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <additionalClasspathDependency>
                  <groupId>org.apache.tomcat.embed</groupId>
                  <artifactId>tomcat-embed-jasper</artifactId>
                  <version>${tomcat11.version}</version>
                </additionalClasspathDependency>
              </additionalClasspathDependencies>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
