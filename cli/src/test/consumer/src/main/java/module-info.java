module consumer {
    requires dev.cdigen;
}
