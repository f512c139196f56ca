<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.cdigen</groupId>
    <artifactId>cdigen</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>cdigen-core</artifactId>
  <name>cdigen library</name>

  <properties>
    <jmh.version>1.37</jmh.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
      <version>${jackson.version}</version>
    </dependency>
    <dependency>
      <groupId>tools.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-yaml</artifactId>
      <version>${jackson.version}</version>
    </dependency>
    <dependency>
      <groupId>org.snakeyaml</groupId>
      <artifactId>snakeyaml-engine</artifactId>
      <version>3.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.tomlj</groupId>
      <artifactId>tomlj</artifactId>
      <version>2.2.0</version>
    </dependency>
    <dependency>
      <groupId>io.github.java-diff-utils</groupId>
      <artifactId>java-diff-utils</artifactId>
      <version>4.18</version>
    </dependency>
    <!-- Only the node bundle needs it. -->
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-compress</artifactId>
      <version>1.28.0</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <!-- The manual's page is also what Code.explanation() reads. -->
      <resource>
        <directory>../docs</directory>
        <includes>
          <include>codes.md</include>
        </includes>
        <targetPath>dev/cdigen/finding</targetPath>
      </resource>
    </resources>
    <plugins>
      <!-- The command's tests share the library's fixtures. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <includes>
                <include>dev/cdigen/testing/**</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The benchmarks are no tests, but they meet the same checks. -->
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>benchmarks</id>
                <phase>prepare-package</phase>
                <goals>
                  <goal>testCompile</goal>
                </goals>
                <configuration>
                  <compileSourceRoots>${project.basedir}/src/benchmark/java</compileSourceRoots>
                  <outputDirectory>${project.build.directory}/benchmark-classes</outputDirectory>
                  <useModulePath>false</useModulePath>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- The sources and Javadoc jars. -Dquick leaves them out, unless -Pdist asks for them. -->
    <profile>
      <id>dist</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <version>3.4.0</version>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <version>3.12.0</version>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <!-- The plugin's own search needs JAVA_HOME, which Debian does not set. -->
                  <javadocExecutable>${java.home}/bin/javadoc</javadocExecutable>
                  <additionalJOptions>-J-XX:TieredStopAtLevel=1</additionalJOptions>
                  <excludePackageNames>dev.cdigen.internal</excludePackageNames>
                  <show>public</show>
                  <quiet>true</quiet>
                  <bottom>cdigen ${project.version}</bottom>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Fails on a change that breaks callers of a release. -Dapi.releases names the directory of their jars. -->
    <profile>
      <id>compatibility</id>
      <activation>
        <property>
          <name>api.releases</name>
        </property>
      </activation>
      <properties>
        <api.jar>${project.build.directory}/${project.build.finalName}.jar</api.jar>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>com.github.siom79.japicmp</groupId>
            <artifactId>japicmp-maven-plugin</artifactId>
            <version>0.27.0</version>
            <configuration>
              <newVersion>
                <file>
                  <path>${api.jar}</path>
                </file>
              </newVersion>
              <parameter>
                <excludes>
                  <!-- Never exported. Up to 0.2.0 each topic had an internal package of its own. -->
                  <exclude>*.internal</exclude>
                  <exclude>dev.cdigen.document</exclude>
                  <exclude>dev.cdigen.doctor.SpecSource$*</exclude>

                  <!-- Changed or removed on purpose. No manual showed these; docs/changelog.md has the upgrade steps. -->
                  <exclude>dev.cdigen.containerd.ContainerdSettings*</exclude>
                  <exclude>dev.cdigen.containerd.Setting</exclude>
                  <exclude>dev.cdigen.engine.EngineSettings</exclude>
                  <exclude>dev.cdigen.finding.Option#PATIENCE</exclude>
                  <exclude>dev.cdigen.discover.DiscoverOptions#patience()</exclude>
                  <exclude>dev.cdigen.kubernetes.BundleOptions#withFile(java.lang.String,java.nio.file.Path)</exclude>
                  <exclude>dev.cdigen.kubernetes.BundleOptions#withText(java.lang.String,java.lang.String)</exclude>
                  <exclude>dev.cdigen.setup.SetupOptions#withProgram(java.nio.file.Path)</exclude>
                  <exclude>dev.cdigen.setup.SetupOptions#withSpec(dev.cdigen.generate.GenerateOptions,java.util.Set)</exclude>

                  <!-- Shown by the manual of 0.1.0. It returns another type, and such a program still compiles. -->
                  <exclude>dev.cdigen.containerd.Containerd#show()</exclude>
                </excludes>
                <ignoreMissingClassesByRegularExpressions>
                  <ignoreMissingClassesByRegularExpression>dev\.cdigen\.(.*\.)?internal\..*</ignoreMissingClassesByRegularExpression>
                </ignoreMissingClassesByRegularExpressions>
                <onlyModified>true</onlyModified>
                <ignoreMissingOldVersion>false</ignoreMissingOldVersion>
                <breakBuildOnBinaryIncompatibleModifications>true</breakBuildOnBinaryIncompatibleModifications>
                <breakBuildOnSourceIncompatibleModifications>true</breakBuildOnSourceIncompatibleModifications>
              </parameter>
            </configuration>
            <executions>
              <execution>
                <id>release-0.1.0</id>
                <goals>
                  <goal>cmp</goal>
                </goals>
                <configuration>
                  <oldVersion>
                    <file>
                      <path>${api.releases}/cdigen-core-0.1.0.jar</path>
                    </file>
                  </oldVersion>
                </configuration>
              </execution>
              <execution>
                <id>release-0.2.0</id>
                <goals>
                  <goal>cmp</goal>
                </goals>
                <configuration>
                  <oldVersion>
                    <file>
                      <path>${api.releases}/cdigen-core-0.2.0.jar</path>
                    </file>
                  </oldVersion>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Runs the main class and arguments in -Dbenchmark; see docs/performance.md. -->
    <profile>
      <id>benchmark</id>
      <activation>
        <property>
          <name>benchmark</name>
        </property>
      </activation>
      <build>
        <!-- Apart, so that JMH's generated sources never meet the checks. -->
        <directory>${project.basedir}/target/benchmark</directory>
        <defaultGoal>test-compile exec:exec</defaultGoal>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compileSourceRoots>
                    <root>${project.basedir}/src/test/java</root>
                    <root>${project.basedir}/src/benchmark/java</root>
                  </compileSourceRoots>
                  <annotationProcessorPaths>
                    <path>
                      <groupId>org.openjdk.jmh</groupId>
                      <artifactId>jmh-generator-annprocess</artifactId>
                      <version>${jmh.version}</version>
                    </path>
                  </annotationProcessorPaths>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <version>3.6.4</version>
            <configuration>
              <executable>${java.home}/bin/java</executable>
              <classpathScope>test</classpathScope>
              <commandlineArgs>-cp %classpath ${benchmark}</commandlineArgs>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
