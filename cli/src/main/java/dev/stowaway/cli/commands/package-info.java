/** The parser, and one class for each command. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.cli.commands;

import org.apiguardian.api.API;
