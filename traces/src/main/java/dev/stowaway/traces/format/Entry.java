package dev.stowaway.traces.format;

/** A line between a trace's header and its outcome. Notes come before the event they describe. */
public sealed interface Entry permits Step, Note {}
