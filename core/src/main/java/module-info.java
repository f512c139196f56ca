/** Container Device Interface specs and containerd settings for NVIDIA GPUs. */
module dev.cdigen {
    requires transitive org.jspecify;
    requires io.github.javadiffutils;
    requires java.xml;
    requires org.snakeyaml.engine;
    requires org.tomlj;
    requires tools.jackson.core;
    requires tools.jackson.dataformat.yaml;
    requires static org.apache.commons.compress;

    exports dev.cdigen;
    exports dev.cdigen.change;
    exports dev.cdigen.containerd;
    exports dev.cdigen.discover;
    exports dev.cdigen.doctor;
    exports dev.cdigen.engine;
    exports dev.cdigen.finding;
    exports dev.cdigen.generate;
    exports dev.cdigen.host;
    exports dev.cdigen.kubelet;
    exports dev.cdigen.kubernetes;
    exports dev.cdigen.linker;
    exports dev.cdigen.registry;
    exports dev.cdigen.setup;
    exports dev.cdigen.spec;
}
