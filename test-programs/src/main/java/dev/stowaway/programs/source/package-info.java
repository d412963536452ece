/** Reads a C++ source, its directives, its input and its expected output. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.programs.source;

import org.apiguardian.api.API;
