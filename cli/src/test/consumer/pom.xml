<?xml version="1.0" encoding="UTF-8"?>
<!-- Someone else's project. `mvn compile exec:exec` runs it on the module path. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>example</groupId>
  <artifactId>consumer</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <modules.added>consumer</modules.added>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.cdigen</groupId>
      <artifactId>cdigen-core</artifactId>
      <version>${cdigen.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <version>3.6.4</version>
        <configuration>
          <executable>${java.home}/bin/java</executable>
          <arguments>
            <argument>--module-path</argument>
            <modulepath/>
            <argument>--add-modules=${modules.added}</argument>
            <argument>--module=consumer/example.Consumer</argument>
          </arguments>
          <outputFile>printed.txt</outputFile>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>compress</id>
      <properties>
        <modules.added>org.apache.commons.compress</modules.added>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.apache.commons</groupId>
          <artifactId>commons-compress</artifactId>
          <version>1.28.0</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
