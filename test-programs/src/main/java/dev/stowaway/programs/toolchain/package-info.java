/** The ways to build a program: targets, compilers, flags and linkages. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.programs.toolchain;

import org.apiguardian.api.API;
