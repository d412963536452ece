package dev.stowaway.programs.host;

/**
 * What a host process printed, and its exit status (128 + signal if it was killed).
 *
 * @param stdout one character for each byte
 * @param stderr decoded as UTF-8
 */
public record Execution(String stdout, String stderr, int status) {}
