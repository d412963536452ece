/** The errors and the parsing of names that all packages of test programs share. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.programs;

import org.apiguardian.api.API;
