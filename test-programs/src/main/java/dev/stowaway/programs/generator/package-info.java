/** Random programs with known output. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.programs.generator;

import org.apiguardian.api.API;
