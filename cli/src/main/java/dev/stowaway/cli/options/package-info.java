/** Groups of options, most of which several commands share. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.cli.options;

import org.apiguardian.api.API;
