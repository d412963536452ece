/** The test programs, and the compilers that build them. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.programs;

import org.apiguardian.api.API;
