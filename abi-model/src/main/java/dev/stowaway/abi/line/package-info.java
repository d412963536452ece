/** DWARF line tables. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.abi.line;

import org.apiguardian.api.API;
