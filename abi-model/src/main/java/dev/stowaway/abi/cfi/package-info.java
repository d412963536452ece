/** DWARF call-frame information and expressions. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.abi.cfi;

import org.apiguardian.api.API;
