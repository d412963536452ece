/** A command's streams, output files and exit statuses. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.cli.output;

import org.apiguardian.api.API;
