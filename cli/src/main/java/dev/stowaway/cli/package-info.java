/** The command line: arguments in, text out. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.cli;

import org.apiguardian.api.API;
